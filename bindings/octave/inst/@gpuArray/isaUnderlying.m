function tf = isaUnderlying (g, name)
  tf = isa (sample (g.type), name);
end
