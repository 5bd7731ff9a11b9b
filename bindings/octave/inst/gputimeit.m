% SECONDS = gputimeit (F)
% SECONDS = gputimeit (F, NOUT)
%
% The median time that F () takes to give NOUT results, 1 by default, and the device to compute
% them.  A first call, which compiles the kernels, is not counted.
function seconds = gputimeit (f, nout)
  if (nargin < 1 || ! is_function_handle (f))
    print_usage ();
  elseif (nargin < 2)
    nout = [];
  end
  __brook__ ('wait');
  time_once (f, nout);
  times = [];
  while (numel (times) < 3 || (numel (times) < 100 && sum (times) < 0.2))
    times(end+1) = time_once (f, nout);
  end
  seconds = median (times);
end

% The results are held during the wait, because work that nobody can read never runs.
function seconds = time_once (f, nout)
  start = tic ();
  if (isempty (nout) || nout == 0)
    f ();  % A result, if there is one, is in ans.
  else
    [results{1:nout}] = f ();
  end
  __brook__ ('wait');
  seconds = toc (start);
end
