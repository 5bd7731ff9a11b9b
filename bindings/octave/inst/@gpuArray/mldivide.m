function r = mldivide (a, b)
  if (! isscalar (a))
    unsupported ('operator \', 'solving a linear system');
  end
  r = elementwise ('rdivide', b, a);
end
