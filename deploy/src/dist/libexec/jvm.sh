# Sourced by each launcher once it has set $home. Finds Java.
# shellcheck shell=sh disable=SC2034,SC2154

if [ -x "$home/runtime/bin/java" ]; then
  java=$home/runtime/bin/java
elif [ -n "${JAVA_HOME:-}" ]; then
  java=$JAVA_HOME/bin/java
else
  java=java
fi
if ! command -v "$java" >/dev/null; then
  echo "${0##*/}: cannot find $java; install Java 17 or later (default-jre-headless), or set JAVA_HOME" >&2
  exit 1
fi

# Asking Java itself would take as long as starting it.
release=$(readlink -f "$(command -v "$java")")
release=${release%/bin/java}
release=${release%/jre}/release
if [ -r "$release" ]; then
  while IFS='="' read -r key _ version _; do
    if [ "$key" = JAVA_VERSION ] && [ "${version%%[!0-9]*}" -lt 17 ]; then
      echo "${0##*/}: $java is Java $version; install Java 17 or later, and if it is not the default, set JAVA_HOME" >&2
      exit 1
    fi
  done <"$release"
fi

# Java's own warnings would otherwise go to standard output, ahead of a table or JSON.
quiet="-Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr"

# Sets $archive_option to the class archive that libexec/warm-up made of a jar. It serves only the
# folder, jar and Java that it was made with, and a stale one is slower than none.
find_archive() {
  archive=$home/archives/$1.jsa
  # shellcheck disable=SC3013
  if [ "$archive" -nt "$home/lib/busgauge-$1.jar" ] && read -r made_for <"$home/archives/made-for" &&
    [ "$made_for" = "$home $java" ]; then
    archive_option=-XX:SharedArchiveFile=$archive
  else
    archive_option=-Xshare:auto
  fi
}
