#!/bin/sh
# on_device.sh BROOK COMMAND...: runs the command, or skips if it needs a GPU and there is none.
brook=$1
shift
case $BROOK_DEVICE in cuda*)
    if "$brook" devices | grep '^cuda.*: unavailable'; then
        echo "skipped: no CUDA device"
        exit 77
    fi
esac
exec "$@"
