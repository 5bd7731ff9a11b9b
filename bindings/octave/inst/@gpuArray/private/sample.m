% A small ordinary array of the class.  Octave's own functions, run on it, decide the class of a
% result and which arguments are errors.
function x = sample (type)
  x = feval (type, [1 1; 1 1]);
end
