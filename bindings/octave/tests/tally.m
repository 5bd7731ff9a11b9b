% tally (PASSED, FORMAT, ...) counts a check, and prints it if it failed.
% [CHECKS, FAILURES] = tally () gives the counts.
function [checks, failures] = tally (passed, format, varargin)
  persistent counts = [0, 0];
  mlock ();
  if (nargin > 0)
    counts += [1, ! passed];
    if (! passed)
      printf (['FAILED: ', format, '\n'], varargin{:});
    end
  end
  checks = counts(1);
  failures = counts(2);
end
