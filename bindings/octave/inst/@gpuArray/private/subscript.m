% Checks the subscript at POSITION of COUNT, on a dimension of this EXTENT.  The result has
%   dims, count   its own size, and how many elements it names
%   most          the largest index
%   range         {first, step, count}, from 0, or else {}
%   list          for what is not a range: the indices from 0, as a gpuArray of int64
function s = subscript (index, extent, position, count)
  s = struct ('dims', size (index), 'count', numel (index), 'most', 0, 'range', {{}}, ...
              'list', [], 'is_colon', ischar (index) && strcmp (index, ':'));
  if (s.is_colon)
    s.dims = [extent, 1];
    s.count = s.most = extent;
    s.range = {0, 1, extent};
  elseif (islogical (index))
    s = of_mask (s, gpuArray (index), extent);
  elseif (s.count == 0)
    s.range = {0, 1, 0};
  elseif (! (isnumeric (index) || ischar (index)) || ! isreal (index))
    error ('Octave:bad-index', 'subscripts must be real numbers or logicals');
  elseif (! isobject (index) && (s.count == 1 || (is_range (index) && index(2) != index(1))))
    ends = double (index([1, min(2, end), end]));
    check_indices (ends, position, count);
    s.most = max (ends);
    s.range = {ends(1) - 1, ends(2) - ends(1) + (s.count == 1), s.count};
  else
    index = double (index);
    column = vec (index);
    if (gather (any (column < 1 | column != fix (column) | column >= 2^63)))
      check_indices (gather (column), position, count);
    end
    s.most = gather (max (column));
    s.list = converted (index - 1, 'int64');
  end
end

function tf = is_range (index)
  tf = ! isempty (strfind (typeinfo (index), 'range'));
end

function s = of_mask (s, mask, extent)
  s.list = device ('nonzero', mask.ref);
  s.count = s.list.dims(1);
  if (prod (mask.dims) > extent && s.count > 0)
    s.most = double (gather (max (s.list))) + 1;
  end
  if (all (s.dims == 1))
    s.dims = [s.count, s.count];
  elseif (sum (s.dims != 1) == 1)
    s.dims(s.dims != 1) = s.count;
  else
    s.dims = [s.count, 1];
  end
end

% Octave's own indexing raises the error.
function check_indices (indices, position, count)
  bad = find (indices < 1 | indices != fix (indices) | indices >= 2^63, 1);
  if (! isempty (bad))
    subscripts = num2cell (ones (1, count));
    subscripts{position} = indices(bad);
    [0, 0](subscripts{:});
  end
end
