{{- range $stream := .Values.streams }}
{{- $name := replace "." "-" .name }}
{{- $tier := get $.Values.tiers .tier }}
{{- $arguments := list }}
{{- range .sources }}
{{- $arguments = append $arguments (printf "--input=hdfs:///raw/%s/year={yyyy}/month={MM}/day={dd}/hour={HH}" .topic) }}
{{- $arguments = append $arguments (printf "--output=hdfs:///event/%s/dc=%s/year={yyyy}/month={M}/day={d}/hour={H}" (replace "-" "_" $name) .dc) }}
{{- end }}
{{- $arguments = concat $arguments (list "--format=json" "--deduplicate-by=meta.id" "--keep-latest=meta.dt") }}
{{- $conf := merge (dict "spark.refine.stream" .name) $.Values.sparkConf }}
{{- $context := dict "arguments" $arguments "tier" $tier "conf" $conf }}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: {{ if .schedule }}Scheduled{{ end }}SparkApplication
metadata:
  annotations:
    cdk8s-refine/stream: {{ .name }}
  labels:
    app.kubernetes.io/managed-by: cdk8s-refine
    cdk8s-refine/name: {{ $name }}
  name: {{ $name }}
  namespace: refine
spec:
{{- if .schedule }}
  concurrencyPolicy: Forbid
  failedRunHistoryLimit: 3
  schedule: "{{ mod (sha256sum .name | trunc 8 | printf "0x%s" | int64) 60 }} * * * *"
  successfulRunHistoryLimit: 1
  template:
    {{- include "application" $context | nindent 4 }}
  timeZone: UTC
{{- else }}
  {{- include "application" $context | nindent 2 }}
{{- end }}
{{- $all := merge (dict "spark.driver.memory" "2048m" "spark.dynamicAllocation.enabled" (toString (not (not $tier)))) $conf }}
{{- with $tier }}
{{- $all = merge (dict "spark.dynamicAllocation.maxExecutors" .max "spark.executor.cores" .cores) $.Values.executorConf $all }}
{{- end }}
---
name: {{ $name }}
queue: default
tags:
  - cdk8s-refine
  - {{ $name }}
max_attempts: 3
master:
  resources:
    memory: 2816
    vcores: 1
  files:
  {{- range $.Values.modules }}
    {{ . }}: job/{{ . }}
  {{- end }}
  script: |
    set -euo pipefail
    export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"
    exec timeout --foreground --kill-after=60 21600 "${SPARK_HOME:+$SPARK_HOME/bin/}spark-submit" \
      --name {{ $name }} \
      {{- if $tier }}
      --master yarn \
      --deploy-mode client \
      --queue default \
      {{- else }}
      --master 'local[1]' \
      {{- end }}
      {{- range $key, $value := $all }}
      --conf {{ $key }}={{ $value }} \
      {{- end }}
      refine.py \
      {{- range $arguments }}
      {{ if contains "{" . }}{{ squote . }}{{ else }}{{ . }}{{ end }} \
      {{- end }}
      ${REFINE_HOUR:+"--hour=$REFINE_HOUR"}
{{- end }}
