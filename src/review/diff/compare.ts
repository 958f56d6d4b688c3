import type { Cluster } from '../../plan/capacity';
import type { FleetPlan, StreamPlan } from '../../plan/types';
import type { Finding } from '../../profile/finding';
import type { Base } from '../base/base';
import { summarizeFleet, totalsOf, type LoadSummary, type StreamSummary, type Totals } from '../summary';
import { findCauses, type Cause } from './causes';
import { matchStreams } from './pairs';
import { findRisks, type Risk } from './risks';

export interface Change<T> {
  readonly before: T;
  readonly after: T;
}

export interface CauseSummary extends Omit<Cause, 'pairs'> {
  readonly streams: readonly string[];
  /** Those that another cause changes too, so that the effect is not this one's alone. */
  readonly shared: number;
  readonly effect: Change<Totals>;
}

type Peak = Pick<LoadSummary, 'peak' | 'worstCase' | 'capacity'>;

/** The result of `diff --format json`. */
export interface FleetDiff {
  readonly base: {
    readonly name: string;
    /** `unreadable` has errors that leave nothing to compare with; `invalid` is compared as far as it can be read. */
    readonly state: 'valid' | 'invalid' | 'unreadable' | 'missing';
    readonly errors: readonly Finding[];
  };
  readonly risks: readonly Risk[];
  readonly causes: readonly CauseSummary[];
  readonly added: readonly StreamSummary[];
  readonly removed: readonly StreamSummary[];
  readonly changed: readonly ({ readonly name: string } & Change<StreamSummary>)[];
  readonly unchanged: number;
  readonly clusters: readonly ({ readonly target: Cluster } & Change<Peak | null>)[];
}

export function compareFleets({ name, fleet: before, errors }: Base, after: FleetPlan): FleetDiff {
  const matching = matchStreams(before?.streams ?? [], after.streams);
  const causes = before ? findCauses(before.platform, after.platform, matching.pairs) : [];
  const risks = findRisks(before, after, matching);

  const [then, now] = [before && summarizeFleet(before), summarizeFleet(after)];
  const plans = [...(before?.streams ?? []), ...after.streams];
  const summaries = new Map([...(then?.streams ?? []), ...now.streams].map((each, index) => [plans[index], each]));
  const summaryOf = (stream: StreamPlan): StreamSummary => summaries.get(stream) as StreamSummary;
  const causeCounts = new Map<string, number>();
  for (const pair of causes.flatMap((cause) => cause.pairs))
    causeCounts.set(pair.after.name, (causeCounts.get(pair.after.name) ?? 0) + 1);
  const reruns = new Set(risks.flatMap((risk) => (risk.kind === 'rerun' ? risk.streams : [])));
  const changed = matching.pairs.filter(({ after: { name } }) => causeCounts.has(name) || reruns.has(name));

  const peakOf = (loads: readonly LoadSummary[] | undefined, target: Cluster): Peak | null => {
    const load = loads?.find((each) => each.target === target);
    return load ? { peak: load.peak, worstCase: load.worstCase, capacity: load.capacity } : null;
  };
  const targets = new Set([...now.clusters, ...(then?.clusters ?? [])].map((load) => load.target));
  const [readable, unreadable] =
    errors.length > 0 ? (['invalid', 'unreadable'] as const) : (['valid', 'missing'] as const);
  return {
    base: { name, state: before ? readable : unreadable, errors },
    risks,
    causes: causes.map(({ pairs, ...cause }) => ({
      ...cause,
      streams: pairs.map((pair) => pair.after.name),
      shared: pairs.filter((pair) => causeCounts.get(pair.after.name) !== 1).length,
      effect: {
        before: totalsOf(pairs.map((pair) => summaryOf(pair.before))),
        after: totalsOf(pairs.map((pair) => summaryOf(pair.after))),
      },
    })),
    added: matching.added.map(summaryOf),
    removed: matching.removed.map(summaryOf),
    changed: changed.map((pair) => ({
      name: pair.after.name,
      before: summaryOf(pair.before),
      after: summaryOf(pair.after),
    })),
    unchanged: matching.pairs.length - changed.length,
    clusters: [...targets].map((target) => ({
      target,
      before: peakOf(then?.clusters, target),
      after: peakOf(now.clusters, target),
    })),
  };
}
