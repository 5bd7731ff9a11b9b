# same_output.awk EXPECTED SEEN: succeeds if the files have the same text. A number with three
# decimals or more may be off by one in its last digit, and by one part in 10^6.

function close_enough(a, b,    parts) {
    split(a, parts, /[.e]/)
    return (a - b) ^ 2 <= (1.5 * 10 ^ (parts[3] - length(parts[2])) + 1e-6 * sqrt(a * a)) ^ 2
}

function same_line(a, b,    real, start, number) {
    real = "-?[0-9]+\\.[0-9][0-9][0-9]+(e[-+][0-9]+)?"
    while (match(a, real)) {
        start = RSTART
        number = substr(a, start, RLENGTH)
        if (match(b, real) != start || substr(a, 1, start - 1) != substr(b, 1, start - 1) ||
            !close_enough(number, substr(b, start, RLENGTH)))
            return 0
        a = substr(a, start + length(number))
        b = substr(b, start + RLENGTH)
    }
    return a "" == b ""
}

BEGIN {
    while ((getline expected <ARGV[1]) > 0)
        if ((getline seen <ARGV[2]) <= 0 || !same_line(expected, seen))
            exit 1
    exit (getline seen <ARGV[2]) > 0
}
