# Sourced by quickstart and verify: installs what is missing on Debian or Ubuntu, and elsewhere
# names it.
# shellcheck shell=bash

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

as_root() {
  if [[ $EUID -eq 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "run this as root first: $*"
  fi
}

missing=()

# need PACKAGE TEST...: notes the Debian package unless the test succeeds.
need() { "${@:2}" >/dev/null 2>&1 || missing+=("$1"); }

has_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -F "$1"; }

has_jdk() { [[ $("${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)); }

has_pocl() { grep -rl pocl /etc/OpenCL/vendors; }

need_build_tools() {
  # Ubuntu 22.04's default is Java 11, and Debian 13 has no 17.
  need "openjdk-17-jdk-headless|default-jdk-headless" has_jdk
  need maven command -v mvn
  need ocl-icd-libopencl1 has_library libOpenCL.so.1
}

updated=
update_lists() {
  [[ -n $updated ]] || as_root apt-get -qq update
  updated=yes
}

# The first of "a|b" that the distribution has.
available() {
  local name
  for name in ${1//|/ }; do
    if [[ $(LC_ALL=C apt-cache policy "$name") == *Candidate:\ [0-9]* ]]; then
      echo "$name"
      return
    fi
  done
  return 1
}

install_missing() {
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || die "install this system's equivalent of these Debian packages: ${missing[*]}"
  update_lists
  local wanted packages=()
  for wanted in "${missing[@]}"; do
    packages+=("$(available "$wanted")") || die "apt offers no $wanted"
  done
  say "Installing ${packages[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${packages[@]}" >/dev/null
  missing=()
}

# Runs Maven. Ubuntu 22.04's is 3.6, on which the protobuf plugin does not run, so that one fetches
# a newer one into the checkout.
maven() {
  # Debian's Maven ends its output with colour codes, even in batch mode.
  local -x MAVEN_OPTS="-Djansi.noreset=true ${MAVEN_OPTS:-}"
  local mvn=mvn newer=3.9.16
  if [[ $(mvn --batch-mode --version) =~ Maven\ 3\.[0-7]\. ]]; then
    mvn=deploy/target/apache-maven-$newer/bin/mvn
    [[ -x $mvn ]] || mvn --batch-mode --quiet --non-recursive org.apache.maven.plugins:maven-dependency-plugin:unpack \
      -Dartifact=org.apache.maven:apache-maven:$newer:tar.gz:bin -DoutputDirectory=deploy/target -Dmdep.overWriteReleases=true
  fi
  "$mvn" --batch-mode "$@"
}

# unpack FOLDER PROGRAM PACKAGE: a server for the tests. Installing it would start a service.
unpack() {
  [[ -z $(find "$1" -type f -name "$2" -perm -u+x 2>/dev/null) ]] || return 0
  if ! command -v apt-get >/dev/null; then
    command -v "$2" >/dev/null || die "put $2 on the PATH (in Debian's package $3)"
    return 0
  fi
  update_lists
  local package
  package=$(available "$3") || die "apt offers no $3"
  say "Unpacking $package into $1"
  mkdir -p "$1"
  (cd "$1" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" && dpkg-deb -x ./*.deb . && rm ./*.deb)
}

# unpack_postgresql FOLDER: the same for PostgreSQL, whose libraries have to be installed.
unpack_postgresql() {
  ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || return 0
  local package=postgresql library
  if command -v apt-get >/dev/null; then
    update_lists
    package=$(LC_ALL=C apt-cache depends postgresql | awk '$2 ~ /^postgresql-[0-9]+$/ { print $2; exit }')
    for library in $(LC_ALL=C apt-cache depends "$package" | awk '$1 == "Depends:" && $2 ~ /^(lib|tzdata)/ && $2 !~ /llvm/ { print $2 }'); do
      need "$library" dpkg -s "$library"
    done
    install_missing
  fi
  unpack "$1" initdb "$package"
}
