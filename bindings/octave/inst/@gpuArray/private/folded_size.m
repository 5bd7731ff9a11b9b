% The size as COUNT subscripts see it: the last one spans all remaining dimensions.
function dims = folded_size (dims, count)
  dims(end+1:count) = 1;
  dims = [dims(1:count-1), prod(dims(count:end))];
end
