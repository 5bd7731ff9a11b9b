#!/bin/sh
# on_device.sh BROOK COMMAND...: runs the command, or skips if it needs a GPU and there is none.
brook=$1
shift
case $BROOK_DEVICE in cuda* | gl*)
    if "$brook" devices | grep -E "^${BROOK_DEVICE%:*}(:0)?: unavailable"; then
        echo "skipped: no $BROOK_DEVICE device"
        exit 77
    fi
esac
exec "$@"
