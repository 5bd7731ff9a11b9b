function text = size_text (dims)
  text = sprintf ('%dx', dims)(1:end-1);
end
