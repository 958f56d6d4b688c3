#!/usr/bin/env bash
# The Kubeflow Spark Operator's program. Optimisation is off because it slows the build.
set -euo pipefail
mkdir "$1"
cd "$1"

# `go install PACKAGE@VERSION` refuses a module with replace directives, so a module of our own requires it.
package=github.com/kubeflow/spark-operator/v2/cmd/operator
go mod init test-operator
go get "$package@v2.5.2"
go build -o bin/operator -ldflags='-s -w' -gcflags='all=-N -l -dwarf=false' "$package"
