# Writes the text of the record RECORD in SOURCE to OUTPUT. TableGen has no back end for that.

list(TRANSFORM INCLUDES PREPEND -I)
execute_process(COMMAND ${TABLEGEN} --dump-json ${INCLUDES} ${SOURCE}
                OUTPUT_VARIABLE records COMMAND_ERROR_IS_FATAL ANY)
string(JSON text GET "${records}" ${RECORD} text)
file(WRITE ${OUTPUT} "${text}")
