#!/usr/bin/env bash
# one-machine.sh COMMAND...: runs a command with Open MPI kept off the network.
set -euo pipefail

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Ranks talk through shared memory. Containers seldom let one read another's directly.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm
export OMPI_MCA_btl_vader_single_copy_mechanism=none

# The launcher starts nothing elsewhere, and is reached on the loopback interface.
export OMPI_MCA_plm=isolated OMPI_MCA_ess_singleton_isolated=1
export OMPI_MCA_oob_tcp_if_include=lo PRTE_MCA_prte_if_include=lo PMIX_MCA_ptl_base_if_include=lo

# These would look for displays and accelerators, which takes longer than most tests.
export HWLOC_COMPONENTS=-gl,-opencl,-pci,-linuxio HWLOC_PLUGINS_PATH=/nonexistent

# Open MPI 4's launcher listens on every interface even so. Where we may, we leave it no other.
if unshare --net ip link set lo up 2>/dev/null; then
    exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
