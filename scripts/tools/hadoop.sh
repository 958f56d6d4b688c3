#!/usr/bin/env bash
# The servers and clients of YARN and HDFS from Maven Central, and the one command of a Hadoop distribution that Skein calls.
set -euo pipefail
folder=$1
mvn --quiet --batch-mode --file "$(dirname "$0")/hadoop.pom" \
  org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
  -DincludeScope=runtime -DoutputDirectory="$folder/jars"

mkdir "$folder/bin"
cat >"$folder/bin/yarn" <<'SCRIPT'
#!/usr/bin/env bash
[[ $1 == classpath ]] || { echo "Only 'yarn classpath' is installed" >&2; exit 2; }
echo "$HADOOP_CONF_DIR:$(cd "$(dirname "$0")/.." && pwd)/jars/*"
SCRIPT
chmod +x "$folder/bin/yarn"
