function r = mtimes (a, b, varargin)
  if (nargin > 2)
    r = mtimes (mtimes (a, b), varargin{:});
  elseif (isscalar (a) || isscalar (b))
    r = elementwise ('times', a, b);
  elseif (! ismatrix (a) || ! ismatrix (b) || columns (a) != rows (b) || isempty (a) || isempty (b))
    r = on_host ('mtimes', a, b);
  else
    a = gpuArray (a);
    b = gpuArray (b);
    type = class (sample (a.type) * sample (b.type));
    a = converted (a, type);
    b = converted (b, type);
    r = device ('matmul', a.ref, b.ref);
  end
end
