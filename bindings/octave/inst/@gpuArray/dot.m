function r = dot (x, y, varargin)
  x = gpuArray (x);
  y = gpuArray (y);
  if (isvector (x) && isvector (y) && nargin == 2)
    x = as_column (x);
    y = as_column (y);
  end
  if (isempty (x) || ! isequal (x.dims, y.dims) || ! isnumeric (x) || ! isnumeric (y))
    r = on_host ('dot', x, y, varargin{:});
  else
    r = sum (x .* y, varargin{:});
  end
end
