function r = bsxfun (f, a, b)
  r = feval (f, a, b);
end
