function r = eps (g)
  [~] = eps (sample (g.type));
  r = arrayfun (@(x) eps (x), g);
end
