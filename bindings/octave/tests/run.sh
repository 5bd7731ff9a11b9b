#!/usr/bin/env bash
# run.sh PREFIX install TARBALL: installs the package into an empty PREFIX.
# run.sh PREFIX test CALL:       calls a test function of this folder with that installation.
set -euo pipefail

if ! command -v octave-cli >/dev/null || ! command -v mkoctfile >/dev/null; then
    echo "skipped: Octave or its mkoctfile is not installed"
    exit 77
fi
export PACKAGES=$1 SUBJECT=$3
here=$(realpath "$(dirname "$0")")

run_octave() {
    octave-cli --norc --no-history --quiet --path "$here" --eval "
        crash_dumps_octave_core (false);
        pkg ('local_list', fullfile (getenv ('PACKAGES'), 'list'));
        $1"
}

if [[ $2 == install ]]; then
    rm -rf -- "$PACKAGES"
    mkdir -p -- "$PACKAGES"
    run_octave "pkg ('prefix', getenv ('PACKAGES'), getenv ('PACKAGES'));
                pkg ('install', '-local', getenv ('SUBJECT'));"
else
    run_octave "pkg load brook;
        try
          gpuDevice ();
        catch failure
          disp (failure.message);
          exit (merge (strncmp (getenv ('BROOK_DEVICE'), 'cuda', 4), 77, 1));
        end
        eval ([getenv('SUBJECT'), ';']);
        [checks, failures] = tally ();
        printf ('%d checks, %d failures\n', checks, failures);
        left_at_exit = sqrt (gpuArray (1:3));
        exit (double (failures > 0 || checks == 0));"
fi
