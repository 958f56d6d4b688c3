# yaml-language-server: $schema=../../../schema/stream.schema.json
# Two regions, each refined on its own, in files of a size that suits their readers.
name: shop.checkout
owner: payments
tier: medium
schedule: hourly
sources:
  - { topic: eu.shop.checkout, region: eu }
  - { topic: us.shop.checkout, region: us }
input:
  path: 'hdfs://lake/raw/{topic}/year={yyyy}/month={MM}/day={dd}/hour={HH}'
  size: 180MB
output:
  path: 'hdfs://lake/refined/{table}/region={region}/year={yyyy}/month={M}/day={d}/hour={H}'
repartition: { method: number, targetFileSize: 128MB }
