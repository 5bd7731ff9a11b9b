% Octave counts the references to an onCleanup wherever they are held, so the elements go with the
% last copy of the gpuArray.  That leaves gpuArray a value class, which `if (g)` and `x(g)` need.
function fields = guarded (fields)
  ref = fields.ref;
  fields.is_from_logical = false;
  cleanup = onCleanup (@() __brook__ ('release', ref));
  % When a function with nested ones returns, Octave copies the fields of its variables, and aborts
  % at an onCleanup.  It does not look into a handle.
  fields.guard = @() cleanup;
end
