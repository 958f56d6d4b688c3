import type { Count, FieldPath, Size, Text } from './values';

/** Every key that a step can have. Profiles are read in this form, so that a wrong combination gets a precise finding. */
export interface StepKeys {
  /**
   * How rows are spread.
   * @default rebalance
   */
  readonly method?: 'rebalance' | 'number' | 'coalesce' | 'hash' | 'range';
  /**
   * `write` shapes the output files; `read` comes straight after reading.
   * @default write
   */
  readonly at?: 'read' | 'write';
  /** The fields that `hash` and `range` keep together. */
  readonly fields?: readonly FieldPath[];
  /** Sizes the step by a count, or `keep` for the present count. */
  readonly partitions?: Count | 'keep';
  /** Sizes the step so that no partition has more records. Costs a count. */
  readonly maxRecordsPerPartition?: Count;
  /** Sizes the step from an estimate of the data's size at run time. */
  readonly targetFileSize?: Size;
  /**
   * Keeps the step's data for the actions that follow.
   * @default false
   */
  readonly cache?: boolean;
  /** The step's name in the Spark UI. */
  readonly name?: Text;
  /** The step's description in the Spark UI. */
  readonly description?: Text;
}

type SizingKey = 'partitions' | 'maxRecordsPerPartition' | 'targetFileSize';
type With<K extends keyof StepKeys> = Required<Pick<StepKeys, K>>;
type Without<K extends keyof StepKeys> = { readonly [P in K]?: never };
type OneSizing = { [K in SizingKey]: With<K> & Without<Exclude<SizingKey, K>> }[SizingKey];

/** One repartition step. A wrong combination of keys does not compile. */
export type RepartitionStep = Pick<StepKeys, 'at' | 'cache' | 'name' | 'description'> &
  (
    | ({ readonly method?: 'rebalance' } & Without<SizingKey | 'fields'>)
    | ({ readonly method: 'number' | 'coalesce' } & OneSizing & Without<'fields'>)
    | ({ readonly method: 'hash' | 'range' } & OneSizing & With<'fields'>)
  );
