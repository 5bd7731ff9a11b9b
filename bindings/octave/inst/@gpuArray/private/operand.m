% What __brook__ takes for X, and the class of its elements.  Text counts as its codes.
function [x, type] = operand (x)
  type = class (x);
  if (strcmp (type, 'gpuArray'))
    type = x.type;
    x = x.ref;
  elseif (ischar (x))
    x = double (x);
    type = 'double';
  elseif (! isnumeric (x) && ! islogical (x))
    unsupported ('gpuArray', sprintf ('the class ''%s''', type));
  end
end
