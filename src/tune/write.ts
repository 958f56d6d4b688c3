import { isDeepStrictEqual } from 'node:util';
import { RefineApp } from '../constructs/app';
import { RefineFleet } from '../constructs/fleet';
import { RefineJob } from '../constructs/job';
import { replaceFiles } from '../files/replace';
import { editDocuments, type Edit } from '../profile/edit';
import { formatFinding, isError } from '../profile/finding';
import { loadProfiles } from '../profile/load';
import { rewrite } from '../profile/text';
import { fileOf } from './fleet';
import type { Tuning } from './propose';

/** Applies the proposals, and returns the files that changed. None is replaced unless the result synthesizes. */
export function writeTunings(profiles: string, tunings: readonly Tuning[], work: string): string[] {
  const editsByFile = new Map<string, Map<number, Edit[]>>();
  for (const { before, proposals } of tunings.filter((tuning) => tuning.proposals.length > 0)) {
    const edits = proposals.flatMap((proposal) => proposal.edits);
    const documents = editsByFile.get(fileOf(before)) ?? new Map<number, Edit[]>();
    editsByFile.set(fileOf(before), documents.set(before.profile.origin.document ?? 0, edits));
  }
  if (editsByFile.size === 0) return [];

  const drafts = [...editsByFile].map(([file, edits]) => ({
    file,
    ...rewrite(file, (text) => edit(file, text, edits)),
  }));
  checkDrafts(profiles, new Map(drafts.map(({ file, text }) => [file, text])), tunings);
  replaceFiles(work, new Map(drafts.map(({ file, bytes }) => [file, bytes])));
  return [...editsByFile.keys()];
}

function edit(file: string, text: string, edits: ReadonlyMap<number, readonly Edit[]>): string {
  try {
    // The editor knows only line ends that hold a line feed.
    if (text.includes('\n') || !text.includes('\r')) return editDocuments(text, edits);
    return editDocuments(text.replaceAll('\r', '\n'), edits).replaceAll('\n', '\r');
  } catch (error) {
    throw new Error(`no file was changed, because ${file} cannot be edited: ${(error as Error).message}`);
  }
}

function checkDrafts(profiles: string, drafts: ReadonlyMap<string, string>, tunings: readonly Tuning[]): void {
  const { platform, streams, findings } = loadProfiles(profiles, drafts);
  const fleet = new RefineFleet(new RefineApp(), 'refine', platform);
  for (const [index, stream] of streams.entries()) new RefineJob(fleet, `${index}`, stream);
  const errors = [...findings, ...fleet.findings].filter(isError);
  if (errors.length > 0) {
    throw new Error(
      `no file was changed, because the edits would not synthesize: ${errors.map(formatFinding).join('; ')}`,
    );
  }
  fleet.files();

  const settings = new Map(fleet.plan.streams.map((plan) => [plan.name, plan.settings]));
  const misread = tunings.find(({ after }) => !isDeepStrictEqual(settings.get(after.name), after.settings));
  if (misread) {
    throw new Error(
      `no file was changed, because ${fileOf(misread.before)} would not say what was proposed; edit it by hand`,
    );
  }
}
