# yaml-language-server: $schema=../../../schema/stream.schema.json
# The fixed baseline, kept to compare with shop.page-view.
name: platform.edge-request
tier: large
schedule: hourly
input: { size: 350MB, files: 4 }
aqe: { enabled: false }
allow:
  tiny-tasks: Shows what a fixed tier does to an hour of this size.
