#!/usr/bin/env bash
# Test each adapter against its real package. Arguments choose some of harbor, verifiers and verl.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=${ADAPTER_ENVIRONMENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/reconbench-adapters}
[ $# -gt 0 ] || set -- harbor verifiers verl

for name in "$@"; do
  case $name in
    harbor) version=3.12 packages=(harbor==0.26.0) ;;
    verifiers) version=3.12 packages=(verifiers==0.4.0) ;;
    verl) version=3.11 packages=(verl==0.9.1 pillow) ;;
    *) echo "There is no adapter $name; they are harbor, verifiers and verl." >&2 && exit 2 ;;
  esac
  python=$home/$name/bin/python
  [ -x "$python" ] || "${UV:-uv}" venv --quiet --seed --python "${PYTHON_FOR_ADAPTERS:-$version}" "$home/$name"
  # Through pip, whose settings may choose a build for the CPU.
  [ "$name" != verl ] || "$python" -m pip install --quiet --disable-pip-version-check torch==2.13.0
  "${UV:-uv}" pip install --quiet --python "$python" --reinstall-package reconbench -e . pytest "${packages[@]}"
  # verifiers wants uv on the path, and would otherwise download it.
  PATH=$(dirname "$(command -v "${UV:-uv}")"):$PATH "$python" -m pytest "tests/adapters/test_real_$name.py"
done
