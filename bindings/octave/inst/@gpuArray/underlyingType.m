function type = underlyingType (g)
  type = g.type;
end
