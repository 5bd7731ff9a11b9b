function tf = isequal (x, varargin)
  is_number = @(y) (isnumeric (y) || islogical (y)) && isreal (y) && ! issparse (y);
  if (nargin < 2 || ! all (cellfun (is_number, [{x}, varargin])))
    tf = with_gathered ('isequal', x, varargin{:});
  else
    tf = all (cellfun (@(y) size_equal (x, y) && nnz (x != y) == 0, varargin));
  end
end
