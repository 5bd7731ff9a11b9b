function type = classUnderlying (g)
  type = g.type;
end
