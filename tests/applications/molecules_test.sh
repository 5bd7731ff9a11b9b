#!/usr/bin/env bash
# molecules_test.sh PART: tests of examples/molecules.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

small() { passes --size 3 --steps 100; }

devices() { small; }

energy_change() { sed -n 's/.*the energy changed by \([^ ]*\) .*/\1/p' <<<"$report"; }

full() {
    passes
    passes --size 6 --steps 20000 --kelvins 4000
}

# bad MESSAGE LINE...
bad() {
    printf '%s\n' "${@:2}" >bad.xyz
    refuses "$1" bad.xyz
}

closed_forms() {
    # At 2^(1/6) sigma, two atoms rest at the bottom of the well, whose depth is epsilon.
    printf '%s\n' 2 '' 'Ar 0 0 0' 'Ar 3.8219833 0 0' >argon.xyz
    passes argon.xyz --kelvins 0 --steps 50
    reports '-0.996 kJ/mol at first, and -0.996 at last'

    # Far apart, two ions have only Coulomb's energy. Each moves by F t^2 / 2m in the 0.1 ps.
    printf '%s\n' 2 salt 'Na 0 0 0' 'Cl 0 0 50' >ions.xyz
    passes ions.xyz --kelvins 0 --steps 50 --save moved.xyz
    reports '-27.7871 kJ/mol at first'
    expect_in '0.0121 49.9922' "$(awk 'NR > 2 { printf "%.4f ", $4 }' moved.xyz)"

    # The method is of the second order: half the step leaves a quarter of the error.
    passes --size 3 --steps 50 --dt 4
    local coarse
    coarse=$(energy_change)
    passes --size 3 --steps 100 --dt 2
    awk "BEGIN { r = $coarse / $(energy_change); exit !(r > 2 && r < 5) }" ||
        fail "the energy's error went from $coarse to $(energy_change)"
    refuses 'try a smaller --dt' --size 3 --steps 50 --dt 100
}

files() {
    closed_forms
    printf '\xef\xbb\xbf 2\r\n\r\nNA+\t0 0 0\r\n17 0. -0.0 5e1' >windows.xyz
    printf '%s\n' 2 'Lattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:q:R:1 pbc="F F F"' \
        'Na1 0 0 0 1' 'cl 0 0 50 -1' 2 'the next frame' 'Na 0 0 0' 'Cl 0 0 9' >extended.xyz
    for name in windows extended; do
        passes $name.xyz --kelvins 0 --steps 50 --save same.xyz
        cmp moved.xyz same.xyz
    done
    bad ":3: the element must be Na, K, Cl, Ne, Ar, Kr or Xe, not 'C'" 1 '' 'C 0 0 0'
    bad ':3: z is missing' 1 '' 'Ar 0 0'
    bad ':3: the file ends after 1 of its 2 atoms' 2 '' 'Ar 0 0 0'
    bad ':4: there are more atoms than the 1' 1 '' 'Ar 0 0 0' 'Ar 0 0 4'
    bad ':1: the number of atoms must be a whole number from 1 to 1048576' 'Ar 0 0 0'
    bad ':2: the cell is periodic' 1 'Lattice="9 0 0 0 9 0 0 0 9"' 'Ar 0 0 0'
    bad ':2: the properties must start with' 1 'Properties=species:S:1:velo:R:3:pos:R:3' 'Ar 0 0 0'
    bad 'atoms 1 and 2 overlap' 2 '' 'Ar 1 1 1' 'Ar 1 1 1'
    refuses 'is the input' ions.xyz --save ions.xyz
}

"$1"
