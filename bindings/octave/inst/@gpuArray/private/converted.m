% X as a gpuArray of the class.
function x = converted (x, type)
  if (! isa (x, 'gpuArray'))
    x = gpuArray (feval (type, x));
  elseif (! strcmp (x.type, type))
    x = elementwise (type, x);
  end
end
