function r = norm (g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (isempty (g) || ! ismatrix (g))
    r = on_host ('norm', g, args{:});
    return;
  end
  [~] = norm (sample (g.type)(1), args{:});
  p = [args, {2}]{1};
  if (numel (args) > 1 || any (strcmpi (p, {'rows', 'columns', 'cols'})))
    unsupported ('norm', 'the norm of each row or column');
  elseif (strcmpi (p, 'fro'))
    p = 2;
  elseif (ischar (p))
    p = str2double (p);
  end
  if (isvector (g) || any (strcmpi (args, 'fro')))
    r = vector_norm (abs (as_column (g)), p);
  elseif (p == 1 || p == Inf)
    r = vector_norm (as_column (sum (abs (g), 1 + (p == Inf))), Inf);
  else
    unsupported ('norm', sprintf ('the %g-norm of a matrix', p));
  end
  % Octave scales the elements, which matters if a power has overflowed or underflowed.
  total = gather (r) ^ merge (isfinite (p) && p != 0, p, 1);
  if (! (total < Inf && total > realmin (g.type) / eps (g.type) ^ 2) && nnz (g) > 0)
    r = on_host ('norm', g, args{:});
  end
end

function r = vector_norm (x, p)
  switch (p)
    case 0, r = converted (sum (x != 0), x.type);
    case 1, r = sum (x);
    case 2, r = sqrt (sumsq (x));
    % The second term is NaN if an element is.
    case Inf, r = max (x) + 0 * sum (x);
    case -Inf, r = min (x) + 0 * sum (x);
    otherwise, r = sum (x .^ p) .^ (1 / p);
  end
end
