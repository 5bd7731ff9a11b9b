% YES where MASK is true and else NO, broadcast.  YES and NO are of one class.
function r = selected (mask, yes, no)
  source = 'kernel void choose(bool mask<>, T yes<>, T no<>, out T r<>) { r = mask ? yes : no; }';
  r = run_kernel ('merge', strrep (source, 'T', kernel_type (underlyingType (yes))), 'choose', ...
                  false, gpuArray (mask), gpuArray (yes), gpuArray (no));
end
