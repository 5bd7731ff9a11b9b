function r = cast (x, type, like)
  if (nargin < 3)
    r = feval (class (cast (0, type)), x);
  elseif (! strcmp (type, 'like'))
    error ('Octave:invalid-fun-call', 'Invalid call to cast');
  elseif (isa (like, 'gpuArray'))
    r = converted (x, like.type);
  else
    r = cast (gather (x), class (like));
  end
end
