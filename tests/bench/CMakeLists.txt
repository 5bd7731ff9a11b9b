set(needs_python "command -v python3 >/dev/null || { echo 'skipped: python3 is missing' && exit 77\n}")
brook_test(bench/results COMMAND sh -c "${needs_python} && exec python3 -B \"$0\""
           ${PROJECT_SOURCE_DIR}/bench/test_results.py)
