#!/usr/bin/env bash
# The Kubeflow Spark Operator with its CRDs and webhook configuration. Optimisation is off because it slows the build.
set -euo pipefail
folder=$1
module=github.com/kubeflow/spark-operator/v2@v2.5.2

# `go install MODULE@VERSION` refuses a module with replace directives, so build inside the downloaded copy.
go mod download "$module"
cd "$(go env GOMODCACHE)/$module"
GOBIN=$folder/bin go install -ldflags='-s -w' -gcflags='all=-N -l -dwarf=false' ./cmd/operator
cp -R --no-preserve=mode config/crd/bases "$folder/crds"
cp --no-preserve=mode config/webhook/manifests.yaml "$folder/webhooks.yaml"
