function r = mrdivide (a, b)
  if (! isscalar (b))
    unsupported ('operator /', 'division by a matrix');
  end
  r = elementwise ('rdivide', a, b);
end
