% NAME = underlyingType (X)
%
% The class of the elements of a gpuArray, or the class of any other value.
function name = underlyingType (x)
  name = class (x);
end
