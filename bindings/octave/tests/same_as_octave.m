% same_as_octave (F, ARGS, OPTIONS...): F gives on gpuArrays what it gives on the ordinary ARGS, in
% value, sign of zero, class and size.  It raises an error if Octave does, or if Octave's result is
% complex.  Options, as names and values:
%   'ulps'     the error allowed, 0 by default
%   'outputs'  how many results to compare
%   'host'     the arguments that stay ordinary
%   'may_lack' true if "not supported" is allowed as well
function same_as_octave (f, args, varargin)
  options = struct ('ulps', 0, 'outputs', 1, 'host', [], 'may_lack', false);
  for i = 1:2:numel (varargin)
    options.(varargin{i}) = varargin{i+1};
  end
  moved = args;
  for i = 1:numel (args)
    if (! any (i == options.host))
      moved{i} = gpuArray (args{i});
    end
  end
  [expected, expected_error] = outcome (f, args, options.outputs);
  [got, got_error] = outcome (f, moved, options.outputs);

  problem = '';
  if (! isempty (expected_error))
    if (isempty (got_error))
      problem = ['no error, but Octave says: ', expected_error.message];
    elseif (! any (strcmp (got_error.identifier, {expected_error.identifier, 'brook:element'})))
      problem = ['the error "', got_error.message, '", but Octave says: ', expected_error.message];
    end
  elseif (any (cellfun ('iscomplex', expected)))
    if (isempty (got_error) || isempty (strfind (got_error.message, 'complex')))
      problem = 'no error that names the complex result';
    end
  elseif (! isempty (got_error))
    if (! options.may_lack || isempty (strfind (got_error.message, 'not supported')))
      problem = got_error.message;
    end
  else
    for i = 1:options.outputs
      problem = [problem, difference(got{i}, expected{i}, options.ulps)];
    end
  end
  described = cellfun (@(x) [class(x), mat2str(size (x))], args, 'UniformOutput', false);
  tally (isempty (problem), '%s on %s: %s', func2str (f), sprintf ('%s ', described{:}), problem);
end

function [results, failure] = outcome (f, args, count)
  results = cell (1, count);
  failure = [];
  try
    [results{:}] = f (args{:});
    [results{:}] = gather (results{:});
  catch failure
  end
end

function problem = difference (got, expected, ulps)
  problem = '';
  if (! strcmp (class (got), class (expected)) || ! size_equal (got, expected))
    problem = sprintf ('%s %s, not %s %s', class (got), mat2str (size (got)), class (expected), ...
                       mat2str (size (expected)));
    return;
  end
  same = got == expected;
  if (isfloat (got))
    same = (same & 1 ./ got == 1 ./ expected) | (isnan (got) & isnan (expected));
    same |= ulps > 0 & got != expected & abs (got - expected) <= ulps * eps (expected);
  end
  at = find (! same, 1);
  if (! isempty (at))
    problem = sprintf ('element %d is %s, not %s', at, mat2str (got(at), 20), ...
                       mat2str (expected(at), 20));
  end
end
