% TF = isUnderlyingType (X, NAME)
%
% True if underlyingType (X) is NAME.
function tf = isUnderlyingType (x, name)
  tf = strcmp (underlyingType (x), name);
end
