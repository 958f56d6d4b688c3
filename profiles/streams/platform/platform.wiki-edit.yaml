# yaml-language-server: $schema=../../../schema/stream.schema.json
# Wikimedia's Refine jar, on YARN with Kerberos.
name: platform.wiki-edit
tier: medium
targets: [skein]
input: { size: 120MB }
job:
  kind: wikimedia
  main: hdfs://lake/jobs/refinery-job-shaded.jar
  mainClass: EvolveAndRefineToHiveTable
  schemaUri: /platform/wiki-edit/latest
  transforms: [remove_canary_events, deduplicate]
skein:
  kerberos: { principal: refine/scheduler@EXAMPLE.ORG, keytab: /etc/security/keytabs/refine.keytab }
