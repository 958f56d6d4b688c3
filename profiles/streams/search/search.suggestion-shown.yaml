# yaml-language-server: $schema=../../../schema/stream.schema.json
# Repeats do not matter here, so nothing needs a shuffle: the files that were read are only merged.
name: search.suggestion-shown
owner: search
tier: spot
schedule: hourly
input: { size: 60MB, files: 4 }
deduplicate: null
repartition: { method: coalesce, partitions: 1 }
