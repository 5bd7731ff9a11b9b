function r = mpower (a, b)
  if (isscalar (a) && isscalar (b))
    r = elementwise ('power', a, b);
    return;
  end
  b = gather (b);
  if (! (issquare (a) && isscalar (b) && isreal (b) && b >= 0 && b == fix (b) && b < Inf))
    unsupported ('operator ^', 'anything but a square matrix to a whole power of 0 or more');
  end
  a = gpuArray (a);
  a = converted (a, class (sample (a.type) ^ b));
  r = merge (b == 0, {eye(a.dims, 'like', a)}, {});
  for bit = dec2bin (b)(end:-1:1)
    if (bit == '1' && isempty (r))
      r = {a};
    elseif (bit == '1')
      r = {r{1} * a};
    end
    a = a * a;
  end
  r = r{1};
end
