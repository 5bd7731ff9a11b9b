function r = kron (a, b, varargin)
  if (nargin > 2)
    r = kron (kron (a, b), varargin{:});
  elseif (! (isfloat (a) && isfloat (b) && ismatrix (a) && ismatrix (b)))
    r = on_host ('kron', a, b);
  else
    r = reshape (a, [1, rows(a), 1, columns(a)]) .* reshape (b, [rows(b), 1, columns(b)]);
    r = resized (r, size (a) .* size (b));
  end
end
