# yaml-language-server: $schema=../../../schema/stream.schema.json
# The usual case: state the size, and let AQE decide the rest.
name: shop.page-view
owner: growth
schedule: hourly
input:
  schema: ../../schemas/page-view.yaml
  size: 350MB
  files: 4
