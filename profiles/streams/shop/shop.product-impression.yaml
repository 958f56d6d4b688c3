# yaml-language-server: $schema=../../../schema/stream.schema.json
# Queries filter on the storefront, so each one's rows stay together.
name: shop.product-impression
owner: growth
tier: large
schedule: hourly
input: { size: 2GB, peakSize: 3GB, files: 4 }
repartition: { method: hash, fields: [meta.domain], maxRecordsPerPartition: 400000 }
sparkConf:
  spark.sql.parquet.compression.codec: zstd
