# yaml-language-server: $schema=../../../schema/stream.schema.json
# A job of our own, which finds its repartition step in the spark.refine.* settings.
name: platform.audit-log
owner: security
tier: medium
targets: [airflow, skein]
input: { size: 90MB }
repartition: { method: number, partitions: 2 }
job:
  kind: custom
  main: hdfs://lake/jobs/redact_audit_log.py
  args: ['--from={input}', '--to={output}']
env: { REDACTION_POLICY: strict }
kubernetes:
  labels: { team: security }
  secretEnv:
    REDACTION_KEY: { name: audit-log, key: redaction-key }
skein:
  pythonEnv: hdfs://lake/environments/audit.tar.gz
  acls: { viewGroups: [security] }
