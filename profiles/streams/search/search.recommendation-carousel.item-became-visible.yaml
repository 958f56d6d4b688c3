# yaml-language-server: $schema=../../../schema/stream.schema.json
# Airflow starts this one. Its name is too long for the operator, and is shortened with a hash.
name: search.recommendation-carousel.item-became-visible
owner: search
targets: [airflow]
input: { size: 700MB, files: 4, maxCorruptRecords: 100 }
aqe: { advisoryPartitionSize: 128MB }
repartition: { method: rebalance }
