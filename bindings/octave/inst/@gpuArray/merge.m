function r = merge (mask, yes, no)
  if (isscalar (mask))
    r = merge (gather (mask), {yes}, {no}){1};
    return;
  end
  type = class (merge (true (2), sample (underlyingType (yes)), sample (underlyingType (no))));
  if (! all (cellfun (@(x) isscalar (x) || size_equal (x, mask), {yes, no})))
    error ('merge: MASK, TVAL, and FVAL dimensions must match');
  end
  r = selected (converted (mask, 'logical'), converted (yes, type), converted (no, type));
end
