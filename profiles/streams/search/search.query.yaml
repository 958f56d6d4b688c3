# yaml-language-server: $schema=../../../schema/stream.schema.json
# Two huge gzip files: spread them out first, and write files that do not overlap in time.
name: search.query
owner: search
schedule: '20 * * * *'
input: { size: 1.2GB, files: 2 }
repartition:
  - { at: read, method: number, partitions: 32, name: spread }
  - { method: range, fields: [meta.dt], partitions: 24, name: by time, description: Lets readers skip files by time }
calibration: { shuffleRatio: 1.8, outputRatio: 1.1, heapRatio: 8 }
