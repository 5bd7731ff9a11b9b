% Octave counts the references to an onCleanup wherever they are held, so the elements go with the
% last copy of the gpuArray.  That leaves gpuArray a value class, which `if (g)` and `x(g)` need.
function fields = guarded (fields)
  ref = fields.ref;
  fields.is_from_logical = false;
  fields.guard = onCleanup (@() __brook__ ('release', ref));
end
