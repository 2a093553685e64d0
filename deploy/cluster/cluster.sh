#!/usr/bin/env bash
# A cluster on one Linux machine, without Docker. See docs/cluster.md.
#
#   cluster.sh install         fetch Spark, Beam's Spark runner and Prism, and install this checkout
#   cluster.sh start           start a master, two workers, both job servers and the Python pool
#   cluster.sh run COMMAND...  run a command that can reach them
#   cluster.sh options RUNNER  print Beam's options for spark or prism
#   cluster.sh stop
#
# Beam's Java job server runs any code that it is sent, and listens on every interface whatever it
# is told. So the cluster gets a network namespace of its own, which has only loopback.
set -euo pipefail

here="$(cd "$(dirname "$0")" && pwd)"
root="$(cd "$here/../.." && pwd)"
home="$(realpath -m "${TAGBEAM_CLUSTER:-$root/.cluster}")"
spark_version=3.5.1
master=spark://127.0.0.1:7077

export PATH="$home/venv/bin:$home/bin:$PATH"
export SPARK_HOME="$home/spark/pyspark" SPARK_CONF_DIR="$here" SPARK_LOCAL_IP=127.0.0.1
export SPARK_LOCAL_HOSTNAME=localhost SPARK_LOCAL_DIRS="$home/run/scratch"
unset PYTHONPATH
# Spark 3, which this Beam runner needs, does not start on a Java newer than 17.
for java in /usr/lib/jvm/*-17-*/bin/java; do
    [[ ! -x "$java" ]] || export JAVA_HOME="${java%/bin/java}"
done

fail() {
    echo "$1" >&2
    exit 1
}

pip() {
    "$home/venv/bin/python" -m pip --quiet --disable-pip-version-check "$@"
}

install_python() {
    [[ -x "$home/venv/bin/python" ]] || "${PYTHON:-python$(cat "$root/.python-version")}" -m venv --clear "$home/venv"
    rm -rf "$home/wheel" "$root/build"
    pip wheel --no-deps --wheel-dir "$home/wheel" "$root"
    pip uninstall --yes tagbeam 2>/dev/null
    find "$home"/venv/lib/*/site-packages -maxdepth 1 -name hmmcore -exec rm -r {} +
    pip install --no-compile "$home"/wheel/*.whl
}

install_spark() {
    [[ -e "$home/spark/complete" ]] && return
    rm -rf "$home/spark"
    pip install --no-compile --no-deps --target "$home/spark" "pyspark==$spark_version"
    mvn --quiet --batch-mode --file "$here/pom.xml" dependency:copy-dependencies \
        -DincludeScope=runtime -Dmdep.stripVersion -DoutputDirectory="$home/spark/beam"
    # Where both bring a library, Spark's version is the one that works for both.
    for jar in "$home"/spark/beam/*.jar; do
        compgen -G "$SPARK_HOME/jars/$(basename "$jar" .jar)-[0-9]*" >/dev/null ||
            mv "$jar" "$SPARK_HOME/jars/"
    done
    touch "$home/spark/complete"
}

install_prism() {
    local beam
    beam="$(python -c 'from importlib.metadata import version; print(version("apache-beam"))')"
    GOBIN="$home/bin" go install "github.com/apache/beam/sdks/v2/go/cmd/prism@v$beam"
}

# The process that holds the namespaces, if it is alive. The id alone may have been reused.
holder() {
    local id
    id="$(cat "$home/run/holder" 2>/dev/null)" &&
        grep -qzxF "$home/run" "/proc/$id/cmdline" 2>/dev/null && echo "$id"
}

inside() {
    local id
    id="$(holder)" || fail "The cluster is not running. Run $0 start."
    exec nsenter --preserve-credentials --user="/proc/$id/ns/user" --net="/proc/$id/ns/net" "$@"
}

launch() {
    local name=$1
    shift
    "$@" >"$name.log" 2>&1 &
}

# Runs as the first process of the namespaces. When it ends, the kernel ends all the others.
serve() {
    cd "$1"
    ip link set lo up
    mkdir events
    local spark="$SPARK_HOME/bin/spark-class"
    export SPARK_DAEMON_JAVA_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    launch master "$spark" org.apache.spark.deploy.master.Master --host 127.0.0.1
    launch pool python "$here/worker_pool.py" 50000
    launch prism prism --job_port 8073 --serve_http=false
    launch job-server "$SPARK_HOME/bin/spark-submit" --master "$master" \
        --driver-java-options "$SPARK_DAEMON_JAVA_OPTS" \
        --conf spark.eventLog.enabled=true --conf "spark.eventLog.dir=$PWD/events" \
        --class org.apache.beam.runners.spark.SparkJobServerDriver \
        "local:$SPARK_HOME/jars/beam-runners-spark-3.jar" \
        --spark-master-url "$master" --job-port 8099 --artifacts-dir "$PWD/artifacts"
    until listening 7077; do sleep 0.2; done
    for worker in worker-1 worker-2; do
        launch $worker "$spark" org.apache.spark.deploy.worker.Worker "$master" \
            --cores 1 --memory 1g --work-dir "$PWD/$worker"
    done
    until listening 8099 8073 50000 && (($(grep -c 'Registering worker' master.log) == 2)); do
        sleep 0.2
    done
    touch ready
    wait
}

listening() {
    for port in "$@"; do
        [[ -n "$(ss -Hltn "sport = :$port")" ]] || return 1
    done
}

start() {
    holder >/dev/null && fail "The cluster is already running."
    [[ -e "$home/spark/complete" ]] || fail "The cluster is not installed. Run $0 install."
    rm -rf "${home:?}/run"
    mkdir -p "$home/run"
    TAGBEAM_CLUSTER="$home" setsid unshare --user --map-root-user --net --pid --mount-proc \
        --kill-child "$here/cluster.sh" serve "$home/run" </dev/null >"$home/run/start.log" 2>&1 &
    echo $! >"$home/run/holder"
    for _ in {1..600}; do
        sleep 0.2
        [[ -e "$home/run/ready" ]] && return
        holder >/dev/null || break
    done
    stop
    fail "The cluster did not start. See the logs in $home/run."
}

options() {
    echo --runner=PortableRunner --environment_type=EXTERNAL --environment_config=localhost:50000
    case "$1" in
    prism) echo --job_endpoint=localhost:8073 ;;
    # Keep each Python process between stages, and do not copy the jars that every worker has.
    spark) echo --job_endpoint=localhost:8099 --environment_cache_millis=600000 \
        "--files_to_stage=$SPARK_HOME/jars/beam-runners-spark-3.jar" ;;
    *) fail "Name spark or prism." ;;
    esac
}

stop() {
    local id
    id="$(holder)" || return 0
    kill -KILL "$id"
    while holder >/dev/null; do sleep 0.1; done
    rm -rf "$home"/run/{scratch,artifacts,worker-?/*/*/*.jar}
}

case "${1:-}" in
install)
    install_python
    install_spark
    install_prism
    ;;
start | stop) "$1" ;;
options) options "${2:-}" ;;
run) inside "${@:2}" ;;
serve) serve "$2" ;;
*) fail "Usage: $0 install|start|run COMMAND...|options spark|options prism|stop" ;;
esac
