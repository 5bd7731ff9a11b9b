% min and max, of two arrays or along a dimension, and their cumulative forms.
function [r, index] = extreme (name, g, varargin)
  is_cumulative = name(1) == 'c';
  if (! is_cumulative && nargin == 3 && nargout < 2)
    r = elementwise (name, g, varargin{1});
    return;
  end
  [g, args] = split_arguments (g, varargin);
  [results{1:max (nargout, 1)}] = feval (name, sample (g.type), args{:});
  if (! all (g.dims))
    [results{:}] = on_host (name, g, args{:});
    [r, index] = deal (results{[1, end]});
    return;
  end
  dim = chosen_dim (g, args(2 - is_cumulative:end));
  r = converted (device ('along', name, g.ref, dim), class (results{1}));
  if (nargout > 1 && is_cumulative)
    unsupported (name, 'a second output');
  elseif (nargout > 1)
    index = double (device ('along', ['arg', name], g.ref, dim)) + 1;
  end
end
